"""The pages on which researchers build, publish and monitor studies."""
