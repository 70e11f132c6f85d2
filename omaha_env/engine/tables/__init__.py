"""The kernels that deal, step, copy and observe many tables."""
