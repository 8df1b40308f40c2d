"""The guided path from an object's name to a draft study."""
