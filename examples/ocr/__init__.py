"""A whole OCR pipeline as one ONNX file: an encoded image in, lines of text out."""
