"""A table whose columns have names is read as they say, or refused."""

import json

import numpy as np
import pytest

from mlupool.arrays import columns
from mlupool.cli.files import read_array
from mlupool.errors import FileError
from tests.operators.table import every_operator, form_of

OVERLAPS, ROTATED, NMS = "bbox_overlaps.bbox1", "box_iou_rotated.bbox1", "nms.boxes"
ROIS, POINTS = "roi_align_forward.boxes", "voxelization.points"


@pytest.fixture
def read(tmp_path):
    def read(place, text, source="a.csv"):
        form, name = form_of(place.split(".")[0]), place.split(".")[1]
        tensor = form.operator.tensors[name]
        (tmp_path / source.partition(":")[0]).write_text(text, "utf-8")
        forms = columns.declared(form, tensor, {})
        return read_array(str(tmp_path / source), name, *tensor.usual_shape(), forms).ravel().tolist()

    return read


def table(header):
    """One row, in which each cell has its column's number."""
    return f"{header}\n{','.join(map(str, range(1, header.count(',') + 2)))}\n"


@pytest.mark.parametrize(
    ("place", "header", "order"),
    [
        (OVERLAPS, "a,b,c,d", "1234"),
        (OVERLAPS, "x0,y0,x1,y1", "1234"),
        (OVERLAPS, "X Min (px),Y Min (px),X Max (px),Y Max (px)", "1234"),
        (OVERLAPS, "bbox_left,bbox_top,bbox_right,bbox_bottom", "1234"),
        (OVERLAPS, "p1_x,p1_y,p2_x,p2_y", "1234"),
        (OVERLAPS, "Column 1,Column 2,Column 3,Column 4", "1234"),
        (OVERLAPS, "col_a,col_b,col_c,col_d", "1234"),
        (OVERLAPS, "l,t,r,b", "1234"),
        (OVERLAPS, "xA,yA,xB,yB", "1234"),
        (OVERLAPS, "lon_min,lat_min,lon_max,lat_max", "1234"),
        (OVERLAPS, "links,oben,rechts,unten", "1234"),
        (OVERLAPS, "x_low,y_low,x_high,y_high", "1234"),
        (OVERLAPS, "start_x,start_y,stop_x,stop_y", "1234"),
        (OVERLAPS, "min_row,min_col,max_row,max_col", "2143"),
        (OVERLAPS, "x1,x2,y1,y2", "1324"),
        (OVERLAPS, "y0,x0,y1,x1", "2143"),
        (OVERLAPS, "top,right,bottom,left", "4123"),
        (OVERLAPS, "id,minY,minX,maxY,maxX", "3254"),
        (OVERLAPS, ",xtl,ytl,xbr,ybr", "2345"),
        (NMS, "x,y,z,l,w,h,yaw", "1234567"),
        (NMS, "cx,cy,cz,w,l,h,heading", "1234567"),
        (ROTATED, "x,y,w,h,theta", "12345"),
        (ROTATED, "angle_rad,cx,cy,h,w", "23541"),
        ("nms_rotated.boxes", "cx,cy,w,h,a,kind", "123456"),
        ("poly_nms.boxes", "score,x0,y0,x1,y1,x2,y2,x3,y3", "234567891"),
        (ROIS, "batch_index,x1,y1,x2,y2", "12345"),
        (ROIS, "picture,x1,y1,x2,y2", "12345"),
        (ROIS, "x1,y1,x2,y2,image_id", "51234"),
        (POINTS, "x,y,z,intensity,id", "12345"),
        (POINTS, "index,x,y,z,intensity", "2345"),
        (POINTS, "intensity,z,y,x,ring", "43215"),
        ("voxelization.coors_range", "xmin,xmax,ymin,ymax,zmin,zmax", "135246"),
        ("yolo_box.img_size", "width,height", "21"),
        ("get_indice_pairs.indices", "b,x,y,z", "1432"),
        ("abs.x", "width,height", "12"),
    ],
)
def test_columns_are_taken_by_name(read, place, header, order):
    assert read(place, table(header)) == list(map(int, order))


@pytest.mark.parametrize(
    ("place", "header"),
    [
        (OVERLAPS, "xmin,ymin,width,height"),
        (OVERLAPS, "x,y,w,h"),
        (OVERLAPS, "cx,cy,w,h"),
        (OVERLAPS, "bb_left,bb_top,bb_width,bb_height"),
        (OVERLAPS, "face_x,face_y,face_w,face_h"),
        (OVERLAPS, "x_center_norm,y_center_norm,w_norm,h_norm"),
        (OVERLAPS, "Face X (mm),Face Y (mm),Face Width (mm),Face Height (mm)"),
        (OVERLAPS, "x,y,宽,高"),
        (OVERLAPS, "xpos,ypos,boxwidth,boxheight"),
        (OVERLAPS, "Links,Oben,Breite,Höhe"),
        (OVERLAPS, "u,v,wd,ht"),
        (OVERLAPS, "px,py,pw,ph"),
        (OVERLAPS, "xA,xB,yA,yB"),
        (OVERLAPS, "ys,xs,ye,xe"),
        (OVERLAPS, "umin,umax,vmin,vmax"),
        (OVERLAPS, "lon_min,lon_max,lat_min,lat_max"),
        (ROIS, "n,xs,xe,ys,ye"),
        (ROIS, "bild,links,oben,breite,hoehe"),
        (OVERLAPS, "x1,y1,x1,y1"),
        (OVERLAPS, "id,x1,y1,x2"),
        (NMS, "frame,x1,y1,x2,y2,score,label"),
        (NMS, "h,w,l,x,y,z,ry"),
        (ROTATED, "x1,y1,x2,y2,angle"),
        (ROTATED, "xmin,ymin,w,h,angle"),
        (ROTATED, "cx,cy,w,h,score"),
        (ROTATED, "cx,cy,w,h,angle_deg"),
        (ROTATED, "cx,cy,w,h,angle (°)"),
        ("nms_rotated.boxes", "cx,cy,w,h,angle,score"),
        (ROIS, "x1,y1,x2,y2,score"),
        (ROIS, "label,x1,y1,x2,y2"),
        (ROIS, "index,x1,y1,x2,y2"),
        (ROIS, "batch,x,y,w,h"),
        (POINTS, "x,y,intensity"),
    ],
)
def test_columns_that_hold_something_else_are_refused(read, place, header):
    with pytest.raises(FileError, match=r"a\.csv, line 1: its columns are .*, but must be "):
        read(place, table(header))


@pytest.mark.parametrize(
    ("source", "write"),
    [
        ("a.csv", lambda names: f"# {','.join(names)}\n1,2,3,4\n"),
        ("a.txt", lambda names: f"# format: {', '.join(names)}\n1 2 3 4\n"),
        ("a.txt", lambda names: f"{' '.join(names)}\n1 2 3 4\n"),
        ("a.csv", lambda names: f"Run seven\n{';'.join(names)}\npx;px;px;px\n1;2;3;4\n"),
        ("a.json:data", lambda names: json.dumps({"columns": names, "data": [[1, 2, 3, 4]]})),
    ],
    ids=["comment", "described", "spaces", "units", "pandas"],
)
def test_names_count_wherever_they_stand(read, source, write):
    assert read(OVERLAPS, write(["y1", "x1", "y2", "x2"]), source) == [2, 1, 4, 3]
    with pytest.raises(FileError, match="its columns are 'x,y,w,h'"):
        read(OVERLAPS, write(list("xywh")), source)


@pytest.mark.parametrize("title", ["{}", "# format: {}"])
def test_one_word_may_name_the_columns(read, title):
    assert read(OVERLAPS, title.format("yxyx") + "\n1,2,3,4\n") == [2, 1, 4, 3]
    with pytest.raises(FileError, match="its columns are 'x,y,w,h'"):
        read(OVERLAPS, title.format("XYWH") + "\n1,2,3,4\n")


@pytest.mark.parametrize(
    "value", [[{"x": 1, "y": 2, "w": 3, "h": 4}], {"x": [1], "y": [2], "w": [3], "h": [4]}]
)
def test_json_with_named_fields_is_not_read_by_position(read, value):
    with pytest.raises(FileError, match=r"nested lists|no entry"):
        read(OVERLAPS, json.dumps(value), "a.json")


@every_operator
def test_a_declarations_own_names_fit_it(name):
    """And every table of boxes has some."""
    for tensor in form_of(name).inputs:
        forms = [form for _, forms in tensor.columns.cases for form in forms.split("|") if form]
        for form in forms:
            names = form.replace("...", "").split()
            assert columns.are_meaningful(names)
            assert columns.select(names, form, None) == list(np.arange(len(names)))
        assert forms or tensor.usual_shape()[0] != 2 or not tensor.name.startswith(("box", "bbox", "rois"))
