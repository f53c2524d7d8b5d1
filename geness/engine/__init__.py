"""The steps that read and change things. Commands are composed of them, and they leave decisions to the model."""
