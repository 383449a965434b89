"""LEAR (Vulić and Mrkšić 2018): options, matching pairs to rows, training, and carrying."""
