#!/usr/bin/python3
"""Reads the columns of a grid into NumPy arrays, with region-format=bytes."""

import sys

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import Gst

COLUMNS, ROWS = 4, 2

Gst.init([])
pipeline = Gst.parse_launch(
    "videotestsrc pattern=checkers-8 num-buffers=1 ! video/x-raw,format=I420,width=32,height=16 ! "
    f"nppsum components=y grid={COLUMNS}x{ROWS} region-format=bytes ! fakesink"
)
pipeline.set_state(Gst.State.PLAYING)

wanted = Gst.MessageType.ELEMENT | Gst.MessageType.ERROR
message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)
if message.type == Gst.MessageType.ERROR:
    sys.exit(message.parse_error()[0].message)

# Each of these points into the one before it, so each is kept in a variable.
result = message.get_structure()
regions = result.get_value("regions")

# Places are int32, whole figures uint64 and the others float64. The cells come first, row by row.
for name, dtype in (("left", "<i4"), ("y-sum", "<u8"), ("y-mean", "<f8")):
    column = np.frombuffer(regions.get_value(name).get_data(), dtype)
    print(name, column[: ROWS * COLUMNS].reshape(ROWS, COLUMNS).tolist())

pipeline.set_state(Gst.State.NULL)
