#!/usr/bin/env python
"""The same as the `brushstroke` command."""

from brushstroke.__main__ import main

if __name__ == "__main__":
    main()
