"""Nearly minimax approximations to functions of one number."""
