"""LSTM and GRU loops, as one node each."""
