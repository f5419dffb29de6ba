import json
import re
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from mlupool import cli
from mlupool_proto.libraries import catalog
from tests.operators.table import every_operator, form_of

BOXES = np.array([[0, 0, 10, 10], [1, 1, 10, 10], [20, 20, 30, 30]])
SCORES = [0.5, 0.9, 0.7]


@pytest.fixture
def run(server, tmp_path, monkeypatch):
    """Runs `mlupool run` in this process, among files of BOXES and SCORES. Any traceback is an exception."""
    monkeypatch.chdir(tmp_path)
    np.save("boxes.npy", BOXES.astype(float))
    np.save("ints.npy", BOXES.astype(np.int16))
    np.savez("all.npz", boxes=BOXES.astype(np.float16), confidence=SCORES, other=BOXES)
    Path("all.json").write_text(json.dumps({"boxes": BOXES.tolist(), "confidence": SCORES}))
    np.savetxt("boxes.csv", BOXES, delimiter=",", header="x1,y1,x2,y2", comments="")
    Path("scores.csv").write_text("score\n0.5\n0.9\n0.7\n")
    Path("none.csv").write_text("x1,y1,x2,y2\n")

    def run(line, status=0):
        arguments = ["run", *line.split()]
        result = CliRunner().invoke(cli.app, arguments, env=server.environment(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output if status else result.stdout

    return run


def test_whole_numbers_in_text_are_not_rounded_where_integers_are_taken(run):
    refusal = run("megdnn.argmax --src 16777216,16777217", status=1)
    assert "float32 would round 16777217" in refusal and ".npy" in refusal
    np.save("integers.npy", np.int32([16777216, 16777217]))
    assert run("megdnn.argmax --src integers.npy").strip() == "[1]"
    assert run("megdnn.argmax --src 16777216,16777218").strip() == "[1]"
    assert run("megdnn.argmax --src 0.5,16777217").strip() == "[1]"
    assert run("div --x 16777217 --y 4096").strip() == "[4096.0]"  # It takes only floats.


def test_as_a_process_on_the_embedded_server(run, command):
    result = command("run nms --boxes boxes.npy --confidence scores.csv --iou-threshold 0.5 -o keep.npy")
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    np.testing.assert_array_equal(np.load("keep.npy"), np.int32([1, 2]), strict=True)


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("nms --boxes boxes.csv --confidence scores.csv", [1, 2]),
        ("nms --boxes all.npz --confidence all.npz", [1, 2]),
        ("nms --boxes all.npz:other --confidence 0.5,0.9,0.7", [1, 2]),
        ("nms --boxes all.json --confidence all.json --iou-threshold 0.9", [1, 2, 0]),
        ("nms --boxes ints.npy --confidence scores.csv", [1, 2]),
        ("nms --boxes none.csv --confidence []", []),
        ("nms --boxes 0,0,1,1 --confidence 0.3 --output-mode 1", [[0.3, 0, 0, 1, 1]]),
        ("nms --boxes 0,0,1,1 --confidence 0.3 --output-mode batch_and_class", [[0, 0, 0]]),
        ("mluOpAbs --x -1.5,2", [1.5, 2]),
        ("log --x 8 --base 2", [3]),
        ("log --x 1 --base 10", [0]),
        ("sqrt_backward --y 2 --diff-y 8", [2]),
        ("fft --input 0,1 --n 4", [[1, 0], [0, -1], [-1, 0]]),
        ("box-iou-rotated --bbox1 0,0,2,2,0 --bbox2 0,0,1,2,0 --aligned", [0.5]),
        (
            "voxelization --points 1,2,3 --voxel-size 1,1,1 --coors-range 0,0,0,4,4,4 --max-points 1",
            {"voxels": [[[1, 2, 3]]], "coors": [[3, 2, 1]], "num_points_per_voxel": [1]},
        ),
    ],
)
def test_inputs(run, line, printed):
    assert json.loads(run(line)) == printed


@pytest.mark.parametrize(
    ("suffix", "load"),
    [
        ("npy", np.load),
        ("npz", lambda path: np.load(path)["y"]),
        ("json", lambda path: json.loads(Path(path).read_text())),
        ("csv", lambda path: np.loadtxt(path, delimiter=",")),
    ],
)
def test_outputs(run, suffix, load):
    assert run(f"sqrt --x boxes.npy -o out.{suffix}") == ""
    np.testing.assert_array_equal(np.float32(load(f"out.{suffix}")), np.sqrt(np.float32(BOXES)))


def test_large_integers_stay_exact(run):
    np.save("large.npy", [-16_777_217])
    assert run("abs --x large.npy") == "[16777217]\n"


def test_one_run_feeds_the_next(run):
    np.save("half.npy", np.float16([1, 2, 3, 4]))
    run("fft --input half.npy -o spectrum.npy")
    assert np.load("spectrum.npy").dtype == np.complex64
    assert json.loads(run("fft --input spectrum.npy --real-output --scale-factor 0.25")) == [1, 2, 3, 4]

    run("get-indice-pairs --indices 0,0,0,0 --input-space 1 --filter-space 1 -o book.npz")
    book = "--indice-pairs book.npz --indice-num book.npz --num-act-out 1"
    assert json.loads(run(f"indice-convolution-forward --features 3 --filters [[[[[2]]]]] {book}")) == [[6]]


def test_the_list_of_operators(run):
    listed = re.findall(r"^  (\S+) +\w", run("--help"), re.M)
    assert sorted(listed) == sorted(name.replace("_", "-") for name in catalog.every_operator())


@every_operator
def test_help(run, name):
    form, text = form_of(name), run(f"{name} --help")
    assert " ".join(form.operator.__doc__.split()[:3]) in text
    for parameter in (*form.inputs, *form.settings):
        assert f"\n  --{parameter.name.replace('_', '-').lower()} " in text


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("nsm", 1, "no operator is called 'nsm'; did you mean nms?"),
        ("nms", 2, "Missing option '--boxes'"),
        ("nms --boxes boxes.npy --iou 1", 2, "No such option"),
        ("nms --boxes boxes.npy --iou-threshold high", 2, "--iou-threshold"),
        ("nms --boxes boxes.npy", 1, "boxes of 4 values need scores"),
        ("nms --boxes absent.npy", 1, "cannot read absent.npy"),
        ("nms --boxes boxes.npy --confidence 1,2", 1, "confidence has shape (2,)"),
        ("nms --boxes boxes.npy --confidence scores.csv --box-mode round", 1, "one of diagonal, center"),
        ("abs --x all.npz", 1, "it holds boxes, confidence, other"),
        ("abs --x 1e99", 1, "cannot use --x: it holds 1e+99"),
        ("abs --x 1 -o out.xlsx", 1, "cannot tell the format of out.xlsx"),
        ("abs --x 1 -o absent/out.npy", 1, "does not exist"),
        ("fft --input 1,2 --n 2.5", 1, "cannot use --n: it holds 2.5"),
        ("get-indice-pairs --indices 0,0,0,0 --input-space 3 -o out.npy", 1, "use .npz or .json"),
        ("roi-align-forward --input [[[[1]]]] --boxes 3,0,0,1,1", 1, "boxes[0] has batch index 3"),
    ],
)
def test_errors(run, line, status, message):
    assert message in run(line, status)


def test_a_failed_run_leaves_the_old_output(run):
    before = Path("boxes.npy").read_bytes()
    run("div --x 1,2 --y 1 -o boxes.npy", 1)
    assert Path("boxes.npy").read_bytes() == before


def test_the_address_may_be_an_option(command, server):
    done = command(f"run abs --x=-1 --address {server.address}", MLUPOOL_ADDRESS="unix:missing")
    assert done.stdout == "[1.0]\n", done.stderr


def test_the_remedy_for_a_raw_point_cloud_works(run):
    np.float32([[1, 2, 3, 0.5]]).tofile("000008.bin")
    line = "voxelization --voxel-size 1,1,1 --coors-range 0,0,0,4,4,4 --max-points 1 --points 000008"
    remedy = re.search(r"numpy\.save.*\)", run(f"{line}.bin", 1))[0]
    exec(remedy.replace("COLUMNS", "4"), {"numpy": np})
    assert json.loads(run(f"{line}.npy"))["voxels"] == [[[1, 2, 3, 0.5]]]


def test_a_header_says_what_the_boxes_are(run):
    line = "nms --confidence 0.9 --output-mode 1 --boxes"
    Path("coco.csv").write_text("xmin,ymin,width,height\n10,20,3,4\n")
    Path("yolo.csv").write_text("x_center,y_center,width,height\n10,20,3,4\n")
    Path("rows.csv").write_text("ymin,xmin,ymax,xmax\n1,2,3,4\n")
    refusal = "coco.csv, line 1: its columns are 'xmin,ymin,width,height', but must be x1,y1,x2,y2"
    assert refusal in run(f"{line} coco.csv", 1)
    assert "must be cx,cy,width,height" in run(f"{line} coco.csv --box-mode center", 1)
    assert "must be x1,y1,x2,y2" in run(f"{line} yolo.csv", 1)
    assert json.loads(run(f"{line} yolo.csv --box-mode center")) == [[0.9, 10, 20, 3, 4]]
    assert json.loads(run(f"{line} rows.csv")) == [[0.9, 2, 1, 4, 3]]
