"""From genes to biology: hubs, survival, subsets, alterations, drugs and enrichment."""
