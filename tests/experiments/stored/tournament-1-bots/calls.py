def decide(spot):
    return -1
