"""From the bytes that people save to typed values, with errors that name the place and the fix."""
