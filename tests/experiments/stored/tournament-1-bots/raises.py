def decide(spot):
    return spot.min_raise
