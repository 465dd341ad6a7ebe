"""Which settings go with the settlement?"""
