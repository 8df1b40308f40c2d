"""The classic engine: CycleGAN as Zhu, Park, Isola and Efros published it (2017), computed more quickly."""
