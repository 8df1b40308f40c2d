"""Settings, URLs, the command line, and what spans the other packages."""
