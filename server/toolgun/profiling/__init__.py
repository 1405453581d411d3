"""What the game spends on hooks, frames and net messages."""
