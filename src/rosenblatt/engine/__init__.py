"""The compiled learner: kernels, training state, the epoch loop and stopping."""
