"""How much will the ground settle next?"""
