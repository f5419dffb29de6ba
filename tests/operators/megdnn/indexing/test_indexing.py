import ml_dtypes
import numpy as np
import pytest

from mlupool import cnrt, megdnn
from tests.operators.checks import faults, refused
from tests.support.megdnn import place, read, scattered_strides

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
TYPES = [np.float32, np.float16, ml_dtypes.bfloat16, np.int32, np.int16, np.int8, np.uint8]
CLASSES = {
    "in step": ("IndexingMultiAxisVec", "IndexingSetMultiAxisVec", "IndexingIncrMultiAxisVec"),
    "mesh": ("MeshIndexing", "SetMeshIndexing", "IncrMeshIndexing"),
    "batched": ("BatchedMeshIndexing", "BatchedSetMeshIndexing", "BatchedIncrMeshIndexing"),
}


def selection(random, form, shape):
    """Random vectors by their axes, and NumPy's index for the same places."""
    allowed = range(form == "batched", len(shape))
    axes = sorted(random.choice(allowed, random.integers(len(allowed)) + 1, replace=False))
    common = random.choice([2, 9, 300])
    lengths = [random.choice([1, common, common] if form == "in step" else [1, 3, 9]) for _ in axes]
    rows = shape[:1] if form == "batched" else ()
    vectors = {
        axis: random.integers(-shape[axis], shape[axis], (*rows, length), np.int32)
        for axis, length in zip(axes, lengths, strict=True)
    }
    if form == "in step":
        return vectors, tuple(vectors.get(axis, slice(None)) for axis in range(len(shape)))
    index = []
    for axis, extent in enumerate(shape):
        vector = vectors.get(axis, np.arange(extent))
        own = (0, axis)[-vector.ndim :]
        index.append(np.expand_dims(vector, [other for other in range(len(shape)) if other not in own]))
    return vectors, tuple(index)


@pytest.mark.parametrize("form", CLASSES)
def test_any_axes_types_and_strides(runtime, random, form):
    get, put, add = (getattr(megdnn, name)() for name in CLASSES[form])

    def anywhere(array):
        return place(array, strides=scattered_strides(random, array.shape))

    for dtype in TYPES * 6:
        shape = tuple(random.choice([1, 2, 5, 11], random.integers(2, 5)).tolist())
        data = random.integers(100, size=shape).astype(dtype)
        vectors, index = selection(random, form, shape)
        desc = [get.AxisIndexer(axis, anywhere(vector)) for axis, vector in vectors.items()]
        value = random.integers(3, size=data[index].shape).astype(dtype)
        layouts = megdnn.IndexingMultiAxisVecBase.extract_index_layout(desc)
        src, dst = anywhere(data), anywhere(value)
        assert type(get).deduce_layout(src.layout, layouts).shape == value.shape
        get.exec(src, desc, dst)
        np.testing.assert_array_equal(read(dst), data[index])

        add.exec(src, anywhere(value), desc)
        np.add.at(data, index, value)
        if data.dtype.name != "bfloat16" or data.max() < 256:
            np.testing.assert_array_equal(read(src), data)

        src = anywhere(data)
        put.exec(src, anywhere(value), desc)
        places = np.arange(data.size).reshape(shape)[index]
        data.flat[places.ravel()] = value.ravel()
        np.testing.assert_array_equal(read(src), data)


@pytest.mark.parametrize(
    ("shape", "lengths"), [((50, 300), [3000]), ((50,), [10**6]), ((40, 50), [900, 900]), ((9, 2000), [400])]
)
def test_threads_lose_no_duplicate(pool, random, shape, lengths):
    desc = [
        random.integers(extent, size=n, dtype=np.int32) for extent, n in zip(shape, lengths, strict=False)
    ]
    data = np.zeros(shape, np.float32)
    value = random.standard_normal(data[np.ix_(*desc)].shape, np.float32)
    actual = pool.megdnn.incr_mesh_indexing(data, value, desc)
    np.add.at(data, np.ix_(*desc), value)
    np.testing.assert_array_equal(actual, data)


def test_a_repeat_follows_its_axes_and_indices(runtime):
    opr, src, dst = megdnn.MeshIndexing(), place(X[:, :2, 0]), place(X[:, :2, 0])
    for axis, order in [(0, [1, 0])] * 3 + [(1, [1, 0]), (0, [1, 1])] * 3:
        opr.exec(src, [opr.AxisIndexer(axis, place(np.int32(order)))], dst)
        np.testing.assert_array_equal(read(dst), X[:, :2, 0].take(order, axis))


@np.errstate(all="ignore")
def test_every_half_adds_with_one_rounding(pool, random):
    data = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    value, places = random.permutation(data), random.integers(len(data), size=len(data), dtype=np.int32)
    actual = pool.megdnn.indexing_incr_multi_axis_vec(data, value, [places])
    np.add.at(data, places, value)
    np.testing.assert_array_equal(actual, data)


def test_bools_add_as_or(pool):
    data, value = np.array([True, False, False]), np.array([True, True, False])
    result = pool.megdnn.indexing_incr_multi_axis_vec(data, value, [np.int32([0, 1, 2])])
    assert result.view(np.uint8).tolist() == [1, 1, 0]


def test_no_index_changes_nothing(pool):
    none = [np.int32([])]
    assert pool.megdnn.mesh_indexing(X, none).shape == (0, 3, 4)
    np.testing.assert_array_equal(pool.megdnn.set_mesh_indexing(X, X[:0], none), X)
    grad = pool.megdnn.indexing_remap_backward(np.float32([]), np.zeros((0, 1), np.int32), grad_shape=2)
    assert grad.tolist() == [0, 0]


def test_one_hot(pool, random):
    index = random.integers(3, size=(2, 4), dtype=np.int32)
    taken = pool.megdnn.indexing_one_hot(X, index, axis=1)
    np.testing.assert_array_equal(taken, np.take_along_axis(X, index[:, None], 1))
    changed = pool.megdnn.indexing_set_one_hot(X, index, -taken, axis=1)
    np.testing.assert_array_equal(changed, np.where(np.arange(3)[:, None] == index[:, None], -X, X))


def test_remap_and_its_gradient(pool, random):
    map = random.integers(X.shape, size=(5, 300, 3), dtype=np.int32)
    taken = pool.megdnn.indexing_remap(X, map)
    np.testing.assert_array_equal(taken, X[*map.transpose(2, 0, 1)])
    diff = random.integers(9, size=taken.shape).astype(np.float32)
    differences = [
        ((pool.megdnn.indexing_remap(X + step, map) - taken) * diff).sum()
        for step in np.eye(X.size, dtype=np.float32).reshape(-1, *X.shape)
    ]
    assert pool.megdnn.indexing_remap_backward(diff, map, grad_shape=X.shape).ravel().tolist() == differences


@pytest.mark.parametrize("bad", [3, -4, 2**31 - 1, -(2**31)])
@pytest.mark.parametrize("length", [1, 700])
def test_an_index_outside_its_axis_is_a_fault(pool, bad, length):
    vector = np.int32([0] * (length - 1) + [bad])
    with faults(f"index[1] holds {bad}, but axis 1 has indices from -3 to 2"):
        pool.megdnn.indexing_multi_axis_vec(X, [np.int32([0]), vector])


def test_some_forms_take_no_negative_index(pool):
    with faults("index holds -1, but axis 0 has indices from 0 to 1"):
        pool.megdnn.indexing_one_hot(X, np.full((3, 4), -1, np.int32))
    with faults("map holds -1, but axis 2 has indices from 0 to 3"):
        pool.megdnn.indexing_remap(X, np.int32([[0, 0, -1]]))


@pytest.mark.parametrize(
    ("name", "shapes", "axes", "reason"),
    [
        ("indexing_multi_axis_vec", [2, 3], [0, 1], "the common length, or 1"),
        ("indexing_multi_axis_vec", [2, 2], [1, 0], "the axes must rise"),
        ("indexing_multi_axis_vec", [(2, 2)], [0], "index[0] has shape (2, 2)"),
        ("mesh_indexing", [2], [3], "max(axes) < src.rank"),
        ("mesh_indexing", [2, 2], [1, 1], "an axis has one vector"),
        ("mesh_indexing", [2], [0, 1], "each vector has its axis"),
        ("batched_mesh_indexing", [(2, 2)], [0], "1 <= min(axes)"),
        ("batched_mesh_indexing", [(3, 2)], [1], "each entry of axis 0 has its row"),
    ],
)
def test_vectors_that_do_not_fit_are_refused(pool, name, shapes, axes, reason):
    with refused(reason):
        getattr(pool.megdnn, name)(X, [np.zeros(shape, np.int32) for shape in shapes], axes=axes)


def test_bad_tensors_are_refused(runtime):
    opr, vec = megdnn.SetMeshIndexing(), place(np.int32([0, 1]))
    desc = [opr.AxisIndexer(0, vec)]
    for arguments, reason in [
        ((place(X), place(X[:1]), desc), "the shape of what is indexed"),
        ((place(X, strides=(4, 4, 1)), place(X), desc), "must not overlap itself"),
        ((place(X), place(X), [vec]), "must be a list of axes with vectors"),
        ((place(X), place(X), []), "must be a list of axes with vectors"),
    ]:
        with refused(reason):
            opr.exec(*arguments)
    assert not cnrt.cnrtQueueSync(None)


def test_what_the_base_tells_of_an_index():
    base, vec = megdnn.IndexingMultiAxisVecBase, megdnn.TensorND(None, megdnn.TensorLayout([9]))
    index, data = [base.AxisIndexer(2, vec)], megdnn.TensorLayout([2, 3, 4, 5, 6])
    assert base.get_nonindex_axes(5, index) == [0, 1, 3, 4]
    layout, axis = base.get_value_iter_optimized_layout(data, megdnn.TensorLayout([2, 3, 9, 5, 6]), index, 2)
    assert (layout.shape, layout.stride, axis) == ((6, 9, 30), (120, 0, 1), 1)
