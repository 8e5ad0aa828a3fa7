"""Fits and measures the ranking: the answer key, the fit, its calibration and its evaluation."""
