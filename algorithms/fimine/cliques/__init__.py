"""The clique miners. Each module has `search(graph, task, pool)`."""
