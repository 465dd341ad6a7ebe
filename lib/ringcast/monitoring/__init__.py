"""What will each marker do? One probabilistic model of a whole site."""
