"""Where rows come from: arrays, frames, devices, engines and files. Each counts values as they are."""
