"""Running the IR: back ends, losses and constant fitting."""
