"""Rooms: find objects, outline them, and put their translated or replaced selves back in the room's light."""
