"""Supervised learning that several tasks share: cross-validation, calibration, blending, boosted trees and scores."""
