"""A Tree-LSTM encoder with an LSTM decoder, which rebuilds a sentence from its dependency tree."""
