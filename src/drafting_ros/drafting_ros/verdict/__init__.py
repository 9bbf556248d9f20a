"""The probability stage: has a rider stayed in the zone for longer than the rule allows?"""
