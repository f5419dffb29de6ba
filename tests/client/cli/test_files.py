import io
import json

import ml_dtypes
import numpy as np
import pytest

from mlupool.cli.files import check_writable, read_array, write_arrays
from mlupool.errors import FileError
from mlupool_proto.types import dtypes

TABLE = [[1.5, 2], [-3, 4.25]]


def saved(save, *args, **kwargs):
    stream = io.BytesIO()
    save(stream, *args, **kwargs)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(source, content, **hints):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / source.partition(":")[0]).write_bytes(data)
        return read_array(str(tmp_path / source), "boxes", **hints)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n-3,4.25",
        "\ufeffx1,y1\r\n1.5,2\r\n-3,4.25\r\n",
        "1.5,2\r-3,4.25\r",
        "Boxes of run 7,\nExported,2024-01-02\n,\nx,y\n1.5,2\n-3,4.25\n,\n",
        "# note\n\n1.5,2,\n\n# 7,8\n-3,4.25,\n",
        "sep=;\nx;y\n1,5;2\n-3;4,25\n",
        "l\tw\n1.5\t2\n\N{MINUS SIGN}3\t4.25\n",
        "  1.5    2\n -3   4.25\n",
        '"x","y"\n"1.5", "2"\n"-3","4.25"\n',
        '"1,5",2\n-3,"4,25"\n',
        ",x,y\n7,1.5,2\n3,-3,4.25\n",
        ",0,1\n0,1.5,2\n1,-3,4.25\n",
        '"","x","y"\n"1",1.5,2\n"2",-3,4.25\n',
        saved(np.savetxt, TABLE, header="x y"),
    ],
)
def test_a_table_reads_however_it_was_saved(read, text):
    np.testing.assert_array_equal(read("a.CSV", text), np.array(TABLE), strict=True)


@pytest.mark.parametrize(
    ("source", "content", "hints", "expected"),
    [
        ("a.csv", "score\n0.5\n1\n", {}, [0.5, 1]),
        ("a.csv", "Run seven\n\nscore\n0.5\n1\n", {"rank": 2}, [[0.5], [1]]),
        ("a.csv", "0.5,1\n", {"rank": 1}, [0.5, 1]),
        ("a.csv", "0.5,1\n", {"rank": 2}, [[0.5, 1]]),
        ("a.csv", 'sep=,\nRun 7\n""\nscore\n0.5\n', {}, [0.5]),
        ("a.csv", "3\n4\n", {"rank": 1}, [3, 4]),
        ("a.csv", "0,1\n2,3\n", {}, [[0, 1], [2, 3]]),
        ("a.csv", ",0\n0,0.5\n1,1.0\n", {"rank": 1}, [0.5, 1]),
        ("a.csv", "id,x,y\n4,1.5,2\n9,-3,4.25\n", {"columns": 2}, TABLE),
        ("a.csv", "nan\n-inf\nTRUE\nfalse\n", {}, [np.nan, -np.inf, 1, 0]),
        ("a.csv", "x,y\n", {"rank": 2}, np.empty((0, 2))),
        ("a.csv", "", {"rank": 2, "columns": 4}, np.empty((0, 4))),
        ("a.json", "[]", {"rank": 2, "columns": 4}, np.empty((0, 4))),
        ("a.json", '{"other": 1, "boxes": [true, NaN, "2"]}', {}, [1, np.nan, 2]),
        ("a.json", '{"only": [[1.5, 2], [-3, 4.25]]}', {}, TABLE),
        ("a.json:b", '{"boxes": [1], "b": [2]}', {}, [2]),
    ],
)
def test_text_gives_float64_of_the_wanted_shape(read, source, content, hints, expected):
    np.testing.assert_array_equal(read(source, content, **hints), np.array(expected, float), strict=True)


@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("a.npy", saved(np.save, np.array([1, 2], ">i2"))),
        ("a.npz", saved(np.savez, np.int16([1, 2]))),
        ("a.npz", saved(np.savez, other=[0], boxes=np.int16([1, 2]))),
        ("a.npz:b", saved(np.savez_compressed, boxes=[0], b=np.int16([1, 2]))),
    ],
    ids=range(4),
)
def test_numpy_files_keep_their_dtype(read, source, content):
    np.testing.assert_array_equal(read(source, content), np.int16([1, 2]), strict=True)


@pytest.mark.parametrize(
    "typo", ["O.5", "about 0.5", "ca. 5", "0.5x", "x0.5", "0..5", "1_5", "N/A", "#DIV/0!", "-", '""', "ture"]
)
@pytest.mark.parametrize("layout", ["{}\n1\n", "score\n{}\n1\n", "{},2\n3,4\n", "x,y\n1,{}\n3,4\n"])
def test_a_bad_first_row_is_never_taken_for_a_header(read, typo, layout):
    with pytest.raises(FileError, match=r"a\.csv, line [12]"):
        read("a.csv", layout.format(typo))


REFUSED = [
    ("a.csv", "1,2\n\n3\n", {}, "line 3: '3' has 1 values but line 1 has 2"),
    ("a.csv", "1,2,3\n4,,6\n", {}, "line 2: a cell is empty"),
    ("a.csv", "1,2\n,\n3,4\n", {}, "line 2: ',' has 0 values"),
    ("a.csv", ",0,1\n2,3,4\n", {"columns": 3}, "line 1: a cell is empty"),
    ("a.csv", "x,y,z\n1,2,\n", {}, "header has 3 cells"),
    ("a.csv", "score\noops\n1\n", {}, "line 2: 'oops' may be a header or a bad value"),
    ("a.csv", "index,a,b\n4,2,3\n", {}, "line 1: its column 'index' may be row numbers or data"),
    ("a.csv", "id,a,b\n4,2,3\n", {"columns": 3}, "its column 'id' may be row numbers or data"),
    ("a.csv", "cat,1\ndog,2\n", {}, "no row starts with a number"),
    ("a.csv", "1,234;5\n", {}, "'1,234' may mark decimals, thousands"),
    ("a.csv", "1.5;2\n1,5;2\n", {}, "line 2: the comma"),
    ("a.csv", "score\n0,9\n0,8\n", {}, "decimal comma"),
    ("a.csv", "0,1\n0.5,2.0\n", {}, "pandas' column numbers"),
    ("a.csv", "1,5,6\n2,7,8\n", {"columns": 2}, "row numbers"),
    ("a.csv", "1,2\n", {"rank": 3}, "3 dimensions"),
    ("a.csv", "1,2\n".encode("utf-16"), {}, "not UTF-8"),
    ("a.json", "[[1, 2], [3]]", {}, r"item \[1\]: .* not a list of 2"),
    ("a.json", "[[1, null]]", {}, r"item \[0, 1\]: null"),
    ("a.json", "[1,\n2", {}, "line 2, column 2"),
    ("a.json", "[" * 100_000, {}, "nested too deeply"),
    ("a.json", "[" * 99 + "]" * 99, {}, "nested too deeply"),
    ("a.json", '{"a": 1, "a": 2}', {}, "key 'a' 2 times"),
    ("a.json", '{"a": 1, "b": 2}', {}, "it holds a, b"),
    ("a.npz:b", saved(np.savez, a=[1]), {}, "no entry 'b'"),
    ("a.npz", saved(np.savez, a=[1])[:-9], {}, "truncated"),
    ("a.npy", saved(np.save, [1, 2])[:-1], {}, "truncated"),
    ("a.npy", saved(np.save, [{}]), {}, "Python objects"),
    ("a.npy", saved(np.save, ["a"]), {}, "not numbers"),
    ("a.xlsx", "", {}, "give a .npy"),
]


@pytest.mark.parametrize(("source", "content", "hints", "message"), REFUSED, ids=[row[3] for row in REFUSED])
def test_errors_name_the_cause(read, source, content, hints, message):
    with pytest.raises(FileError, match=message):
        read(source, content, **hints)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("0.16,0.16,4", [0.16, 0.16, 4]),
        ("1.e2", [100]),
        ("-1 .5", [-1, 0.5]),
        ("7", [7]),
        ("[[1.5,2],[-3,4.25]]", TABLE),
    ],
)
def test_inline_numbers(source, expected):
    assert read_array(source, "size").tolist() == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1,,2", "size: a cell"),
        ("1.x5y,2", "is not a number"),
        ("absent.npy", "No such file"),
        ("000008.bin", r"raw bytes.*numpy.save\('000008.npy', numpy.fromfile\('000008.bin'"),
        ("velodyne/000008.BIN", "raw bytes"),
        ("000008.pcd", "is a .pcd file, which is not read; give a .npy"),
        ("2011_09_26/scan.ply", "is a .ply file"),
        ("inf.xlsx", "is a .xlsx file"),
        ("/", "is a folder"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(FileError, match=message):
        read_array(source, "size")


@pytest.mark.parametrize("suffix", [".npy", ".NPZ", ".json", ".csv"])
def test_what_is_written_reads_back(tmp_path, suffix):
    array, path = np.float32([[0, 1], [0.1, 1e-30], [np.nan, -np.inf]]), tmp_path / f"out{suffix}"
    write_arrays({"y": array}, path)
    np.testing.assert_array_equal(read_array(str(path), "y").astype(np.float32), array)


@pytest.mark.parametrize(
    ("arrays", "expected"),
    [
        ({"y": np.float32([0.1, 2])}, [0.1, 2.0]),
        ({"y": np.complex64([0.1 + 2j])}, [[0.1, 2.0]]),
        ({"y": np.array([1.5], ml_dtypes.bfloat16)}, [1.5]),
        ({"y": np.float16([1.5, -np.inf]).view(dtypes.to_numpy(dtypes.COMPLEX_HALF))}, [[1.5, -np.inf]]),
        ({"a": np.int64([2**60 + 1]), "b": np.array(0.1, np.float16)}, {"a": [2**60 + 1], "b": 0.1}),
    ],
)
def test_standard_output_is_json(capsys, arrays, expected):
    write_arrays(arrays, None)
    assert capsys.readouterr().out == json.dumps(expected) + "\n"


@pytest.mark.parametrize(
    ("name", "count", "message"),
    [("a.xls", 1, "format"), ("a.npy", 2, "use .npz or .json"), ("absent/a.npz", 2, "does not exist")],
)
def test_bad_outputs_are_refused_early(tmp_path, name, count, message):
    with pytest.raises(FileError, match=message):
        check_writable(tmp_path / name, count)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(FileError, match="cannot hold"):
        write_arrays({"y": np.zeros((2, 2, 2))}, path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
