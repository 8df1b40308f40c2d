"""Translation between two sets of pictures. It needs no Django."""
