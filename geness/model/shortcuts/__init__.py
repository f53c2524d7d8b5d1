"""Signs that work only looks finished."""
