"""The steps that read and change things. Commands compose them, and the model decides for them."""
