"""The steps around the networks of an OCR pipeline, with the interfaces of Ascend's ops."""
