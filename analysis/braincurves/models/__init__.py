"""Linear, kernel, tree and Keras models behind one contract."""
