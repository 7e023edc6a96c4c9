"""tf.Example and tf.SequenceExample: parsing records into tensors, and reading them as JSON."""
