"""Heavy tails in logistic regression: do they predict better, and is the horseshoe stable?"""
