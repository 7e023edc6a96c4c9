"""TensorFlow's image resizes, with its arithmetic."""
