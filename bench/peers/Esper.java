package peers;

import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.util.AccessorStyle;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompileException;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPDeployException;
import com.espertech.esper.runtime.client.EPEventService;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import java.io.IOException;

/** Times Esper on one thread, from memory and from the CSV file. Matches go to a subscriber that counts them. */
public final class Esper {
  private final Workload workload;
  private final boolean hasWindow;
  private final EPEventService service;
  private final EventSender sender;
  // One deployment serves all passes, so that its generated code stays compiled. Each pass starts later.
  private long shift;
  private long clock;
  private long events;
  private long matches;

  private Esper(Workload workload) throws EPCompileException, EPDeployException {
    this.workload = workload;
    hasWindow = !workload.name().equals("star");
    Configuration configuration = configuration();
    String statement = statement(workload.name()).formatted(workload.window().toMillis());
    EPCompiled compiled = EPCompilerProvider.getCompiler().compile(statement, new CompilerArguments(configuration));
    EPRuntime runtime = EPRuntimeProvider.getDefaultRuntime(configuration);
    service = runtime.getEventService();
    service.advanceTime(0);
    sender = service.getEventSender("Event");
    runtime.getDeploymentService().deploy(compiled).getStatements()[0].setSubscriber(this);
  }

  /** The settings that the manual's chapter on performance advises for one thread. */
  private static Configuration configuration() {
    Configuration configuration = new Configuration();
    configuration.getCommon().getEventMeta().setDefaultAccessorStyle(AccessorStyle.PUBLIC);
    configuration.getCommon().addEventType(Event.class);
    configuration.getCompiler().getByteCode().setAllowSubscriber(true);
    configuration.getRuntime().getThreading().setInternalTimerEnabled(false);
    configuration.getRuntime().getThreading().setListenerDispatchPreserveOrder(false);
    configuration.getRuntime().getThreading().setInsertIntoDispatchPreserveOrder(false);
    configuration.getRuntime().getExecution().setDisableLocking(true);
    return configuration;
  }

  /** Conditions stand in the filters, where Esper indexes them. */
  private static String statement(String name) {
    return switch (name) {
      case "star" -> "select symbol, price, volume from Event(company.star = true)";
      case "seq" -> """
          select a.symbol, b.symbol, c.symbol from pattern [
            every a = Event(company.opener = true)
            -> (b = Event(company.follower = true) -> c = Event(company.closer = true, volume > a.volume))
            where timer:within(%d msec)]""";
      case "chain" -> """
          select a.symbol, b.symbol, c.symbol from pattern [
            every a = Event(company.supplier = true)
            -> (every b = Event(symbol in (a.company.customers))
                -> every c = Event(company.bank = true, company.finances(b.symbol)))
            where timer:within(%d msec)]""";
      default -> """
          select a.id, b.id, c.id from pattern [
            every a = Event(side = 'SELL', symbol = 'INTC')
            -> (every b = Event(side = 'BUY', symbol = 'RIMM') -> every c = Event(side = 'BUY', symbol = 'QQQ'))
            where timer:within(%d msec)]""";
    };
  }

  /** Esper calls it with the columns of each match. */
  public void update(Object[] columns) {
    matches++;
  }

  private void send(Event event) {
    if (hasWindow && event.time + shift > clock) {
      clock = event.time + shift;
      service.advanceTime(clock);
    }
    sender.sendEvent(workload.enriched(event));
    events++;
  }

  private interface Feed {
    void sendAll() throws IOException;
  }

  private Workload.Pass pass(Feed feed) throws IOException {
    shift = clock + workload.window().toMillis();
    events = 0;
    matches = 0;
    long start = System.nanoTime();
    feed.sendAll();
    return new Workload.Pass(events, matches, System.nanoTime() - start);
  }

  private void send(Event[] held) {
    for (Event event : held) {
      send(event);
    }
  }

  public static void main(String[] arguments) throws Exception {
    Workload workload = Workload.from(arguments);
    Esper esper = new Esper(workload);
    workload.measure("file", () -> esper.pass(() -> workload.read(esper::send)));
    Event[] held = workload.load();
    workload.measure("memory", () -> esper.pass(() -> esper.send(held)));
  }
}
