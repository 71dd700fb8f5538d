"""From a source of data to features, trees and held-out posteriors."""
