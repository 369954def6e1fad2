import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.semanticweb.HermiT.ReasonerFactory;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.OWLAxiom;
import org.semanticweb.owlapi.model.OWLClassExpression;
import org.semanticweb.owlapi.model.OWLDataFactory;
import org.semanticweb.owlapi.model.OWLDataProperty;
import org.semanticweb.owlapi.model.OWLNamedIndividual;
import org.semanticweb.owlapi.model.OWLObjectProperty;
import org.semanticweb.owlapi.model.OWLOntology;
import org.semanticweb.owlapi.model.OWLOntologyCreationException;
import org.semanticweb.owlapi.reasoner.OWLReasoner;

/**
 * Asks HermiT, for one reading at a time, whether it is in the class of workloads/fire.cep.
 *
 * <p>Usage: {@code Classify KNOWLEDGE.ttl READINGS.csv}. Prints the seconds that the readings took,
 * and then the verdict on each. Loading and a first pass, which warms the JIT, are not timed.
 */
public final class Classify {
  private static final String BUILDING = "http://example.org/building/";
  private static final String SOSA = "http://www.w3.org/ns/sosa/";

  private final OWLDataFactory owl = OWLManager.getOWLDataFactory();
  private final OWLNamedIndividual event = owl.getOWLNamedIndividual(BUILDING + "event");
  private final OWLObjectProperty madeBySensor = owl.getOWLObjectProperty(SOSA + "madeBySensor");
  private final OWLDataProperty result = owl.getOWLDataProperty(SOSA + "hasSimpleResult");
  private final OWLAxiom question = owl.getOWLClassAssertionAxiom(hotOffice(), event);
  private final OWLOntology ontology;
  private final OWLReasoner reasoner;

  private Classify(Path knowledge) throws OWLOntologyCreationException {
    ontology = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(knowledge.toFile());
    ontology.add(owl.getOWLDeclarationAxiom(event));
    reasoner = new ReasonerFactory().createReasoner(ontology);
  }

  private OWLClassExpression hotOffice() {
    return owl.getOWLObjectIntersectionOf(
        owl.getOWLClass(BUILDING + "TemperatureReading"),
        owl.getOWLDataSomeValuesFrom(result, owl.getOWLDatatypeMinInclusiveRestriction(40.0)),
        owl.getOWLObjectSomeValuesFrom(
            owl.getOWLObjectProperty(BUILDING + "takenIn"), owl.getOWLClass(BUILDING + "Office")));
  }

  /** The row has a time, a sensor and a value. Its facts are withdrawn afterwards. */
  private boolean matches(String row) {
    String[] cells = row.split(",");
    OWLNamedIndividual sensor = owl.getOWLNamedIndividual(BUILDING + cells[1]);
    List<OWLAxiom> facts =
        List.of(
            owl.getOWLObjectPropertyAssertionAxiom(madeBySensor, event, sensor),
            owl.getOWLDataPropertyAssertionAxiom(result, event, Double.parseDouble(cells[2])));
    ontology.add(facts);
    reasoner.flush();
    boolean entailed = reasoner.isEntailed(question);
    ontology.remove(facts);
    return entailed;
  }

  public static void main(String[] arguments) throws IOException, OWLOntologyCreationException {
    if (arguments.length != 2) {
      System.err.println("usage: Classify KNOWLEDGE.ttl READINGS.csv");
      System.exit(2);
    }
    Classify classifier = new Classify(Path.of(arguments[0]));
    List<String> rows = Files.readAllLines(Path.of(arguments[1]));
    rows.forEach(classifier::matches);

    long start = System.nanoTime();
    List<Boolean> verdicts = rows.stream().map(classifier::matches).toList();
    System.out.println((System.nanoTime() - start) / 1e9);
    verdicts.forEach(System.out::println);
  }
}
