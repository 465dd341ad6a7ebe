import pandas as pd
import pytest

from ringcast import Drive
from ringcast.io.assemble import as_drive
from ringcast.io.support import is_support

SUPPORT = """Face pressure (bar); FacePressure; face_pressure_kPa; x7 upper face pressure (bar);
Chamber press. 3; Earth pressure, top; EPB (bar); Slurry pressure; Support pressure; P_face;
Pressure (bar); FP (kPa); Grout (m3); GROUT_VOL; Grouting pressure; Backfill ratio (%);
Tail void injection; 土仓压力(bar); 土舱压力; [12]土压1; 上部土压; 泥水仓压力; 切口水压; 掌子面压力;
同步注浆量(m3); 注浆压力; 壁后压浆量; 盾尾注漿量; 切羽土圧"""
OTHER = """Thrust (kN); Jack pressure (bar); Pore pressure (kPa); Surface load (kPa); Foam (L);
Grout deficit (m3); Face pressure drop; Grout setting time; Earth pressure coefficient;
Soil cohesion (kPa); Soil removal volume (m3); Tail grease pressure; Settlement after grouting;
推进压力; 盾尾油脂压力; 刀盘扭矩; 出土量; 土压波动; 土压缩模量"""


@pytest.mark.parametrize(("headers", "expected"), [(SUPPORT, True), (OTHER, False)])
def test_headers_are_told_apart(headers, expected):
    assert not [name for name in headers.split(";") if is_support(name.strip()) != expected]


def test_a_drive_made_in_python_gains_its_support_and_keeps_what_was_named():
    inputs = pd.DataFrame({"Grout": [1.0], "Thrust": [2.0], "x": [3.0]})
    assert as_drive(Drive(inputs, pd.Series([0.0]), support=("x",))).support == ("x", "Grout")
