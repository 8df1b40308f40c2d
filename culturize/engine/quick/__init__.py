"""The quick engine: a small cycle-consistent GAN that repaints the surface of an outlined object."""
