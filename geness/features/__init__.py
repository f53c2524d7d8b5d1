"""Features that the engine never needs, each whole in one folder."""
