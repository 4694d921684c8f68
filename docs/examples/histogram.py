#!/usr/bin/python3
"""Reads a frame's histogram from a bus message, and again from the frame's meta."""

import sys
import warnings

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst

# GLib deprecates the only array type that GStreamer can hand to Python.
warnings.filterwarnings("ignore", "GObject.ValueArray")


def histogram(result: Gst.Structure) -> list[int]:
    _, bins = result.get_array("y-histogram")
    return [bins.get_nth(index) for index in range(bins.n_values)]


Gst.init([])
pipeline = Gst.parse_launch(
    "videotestsrc pattern=checkers-8 num-buffers=1 ! video/x-raw,format=NV12,width=64,height=48 ! "
    "npphist name=hist bins=4 attach-meta=true ! appsink name=sink"
)
pipeline.set_state(Gst.State.PLAYING)

wanted = Gst.MessageType.ELEMENT | Gst.MessageType.ERROR
message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)
if message.type == Gst.MessageType.ERROR:
    sys.exit(message.parse_error()[0].message)
print("message:", histogram(message.get_structure()))

# Each of these points into the one before it, so each is kept in a variable.
sample = pipeline.get_by_name("sink").emit("pull-sample")
buffer = sample.get_buffer()
meta = buffer.get_custom_meta("GstNppStatsMeta")
results = meta.get_structure()
print("meta:", histogram(results.get_value("hist")))

pipeline.set_state(Gst.State.NULL)
