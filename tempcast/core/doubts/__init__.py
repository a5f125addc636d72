"""Finding the readings and the guidance that disagree with the other witnesses and bear a fault's mark.

Each rule decides about an hour from that hour and earlier ones alone, so one pass over years of data gives the verdicts
that live forecasts would have reached. The rules scan whole arrays, and loop only over what they find.
"""
