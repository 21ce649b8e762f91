"""What the scores say: the verdict, the forecast, and checks of both."""
