"""Resizing and warping images, and the sampling of deformable convolutions."""
