package dev.dedupscan;

import com.google.common.reflect.ClassPath;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Lists what the public API promises, one fact to a line. A program keeps compiling and linking for
 * as long as every line stays true. Run it with a release's jar first on the class path to record
 * that release in {@code config/api}.
 */
public final class PublicApi {
  private static final Set<String> PACKAGES =
      Set.of("dev.dedupscan", "dev.dedupscan.report", "dev.dedupscan.spi");

  private PublicApi() {}

  public static void main(String[] args) throws IOException {
    facts(types()).forEach(System.out::println);
  }

  static List<Class<?>> types() throws IOException {
    List<Class<?>> types = new ArrayList<>();
    for (ClassPath.ClassInfo info : ClassPath.from(Scan.class.getClassLoader()).getAllClasses()) {
      if (PACKAGES.contains(info.getPackageName())
          && isVisible(info.load())
          && info.load().getProtectionDomain().equals(Scan.class.getProtectionDomain())) {
        types.add(info.load());
      }
    }
    return types;
  }

  static SortedSet<String> facts(List<Class<?>> types) {
    SortedSet<String> facts = new TreeSet<>();
    for (Class<?> type : types) {
      for (String fact : factsOf(type)) {
        facts.add(
            (type.getName() + ": " + fact).replaceAll("dev\\.dedupscan\\.|java\\.lang\\.", ""));
      }
    }
    return facts;
  }

  private static List<String> factsOf(Class<?> type) {
    List<String> facts = new ArrayList<>();
    facts.add(type.toGenericString().replace(" " + type.getName(), ""));
    for (Type parent : type.getGenericInterfaces()) {
      facts.add("implements " + parent.getTypeName());
    }
    Object[] constants = type.getEnumConstants();
    for (int i = 0; constants != null && i < constants.length; i++) {
      facts.add("constant " + i + " is " + constants[i]);
    }
    // Programs read results and never make them, so a record may gain components.
    for (Constructor<?> constructor :
        type.isRecord() ? new Constructor<?>[0] : type.getConstructors()) {
      facts.add(constructor.toGenericString().replace(type.getName() + "(", "new("));
    }
    for (Field field : type.getFields()) {
      addMember(facts, field, field.toGenericString());
    }
    SortedSet<String> required = new TreeSet<>();
    for (Method method : type.getMethods()) {
      addMember(facts, method, method.toGenericString());
      if (Modifier.isAbstract(method.getModifiers())) {
        required.add(method.getName() + Arrays.toString(method.getParameterTypes()));
      }
    }
    // One more abstract method would break every class that implements the type.
    if (type.isInterface() && !type.getPackageName().endsWith(".report")) {
      facts.add("an implementation needs only " + required);
    }
    return facts;
  }

  private static void addMember(List<String> facts, Member member, String signature) {
    Class<?> owner = member.getDeclaringClass();
    if (owner.getName().startsWith("dev.dedupscan.") && !member.isSynthetic()) {
      facts.add(
          signature
              .replace(owner.getName() + "." + member.getName(), member.getName())
              .replaceAll("(synchronized|final|abstract|default) ", ""));
    }
  }

  private static boolean isVisible(Class<?> type) {
    return type == null
        || Modifier.isPublic(type.getModifiers()) && isVisible(type.getEnclosingClass());
  }
}
