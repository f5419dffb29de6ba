"""What it costs to reach a device, beside torch RPC and TensorFlow: launches, copies, start-up and a chain."""
