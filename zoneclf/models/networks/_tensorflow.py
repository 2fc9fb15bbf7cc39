"""TensorFlow and Keras, imported without their start-up messages."""

from __future__ import annotations

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # it keeps a kernel for each shape, and every batch has its own
os.environ["KERAS_BACKEND"] = "tensorflow"  # the layers use TensorFlow's sparse operations

import keras
import tensorflow as tf

__all__ = ["keras", "tf"]
