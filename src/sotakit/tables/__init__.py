"""What tables say: their layout, their labels, and the embedded model that labels them."""
