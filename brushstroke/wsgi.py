import gc
import os
import sys
from importlib import import_module

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "brushstroke.settings")
application = get_wsgi_application()
# Loaded now, so that the first request does not wait for it.
import_module("brushstroke.urls")
# What start-up made lives for ever, and the collector need not walk it again during requests.
gc.freeze()
# A full collection, which stops every request, then comes after 2,000,000 lasting objects and not after 70,000.
gc.set_threshold(20_000)
# A save lets go of the GIL at every query, and while a dashboard computes it waits this long to get it back each time.
sys.setswitchinterval(0.001)
