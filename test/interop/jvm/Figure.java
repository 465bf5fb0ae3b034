/** Prints a rate of the timing scenario. */
final class Figure {
  interface Round {
    void run() throws Exception;
  }

  static void time(String figure, int rounds, int messagesPerRound, Round round) throws Exception {
    long start = System.nanoTime();
    for (int done = 0; done < rounds; done++) round.run();
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.println("figure " + figure + " " + Math.round(rounds * messagesPerRound / seconds));
  }
}
